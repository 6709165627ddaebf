#include "transfer/store_save.h"

/* Arrays are found by searching their names. */
constexpr uint32_t MOST_ARRAYS = 4096;

/* Only so many tables come free of the allowance, or a small file could claim any number. */
constexpr uint32_t FREE_TABLES = 16;

static ppr_item item_of(ppr_array_type type) {
    return type == PPR_ARRAY_INDICES ? PPR_ITEM_INDEX : PPR_ITEM_REAL;
}

ppr_status ppr_put_store(ppr_encoder *out, const ppr_store *store, bool sized) {
    TRY(ppr_check_limit(out->ctx, "arrays in a store", store->count, MOST_ARRAYS));
    ppr_put_number(out, store->count);
    for (uint32_t i = 0, tables = 0; i < store->count; i++) {
        const ppr_array *array = &store->arrays[i];
        ppr_put_text(out, array->name);
        ppr_put_number(out, array->type);
        ppr_put_number(out, array->count);
        if (sized && array->type == PPR_ARRAY_TABLE && tables++ < FREE_TABLES) {
            ppr_put_sparse(out, array->items, array->count);
        } else {
            ppr_put_array(out, item_of(array->type), array->items, array->count);
        }
    }
    return PPR_OK;
}

ppr_status ppr_get_store(ppr_decoder *in, ppr_store *store, bool sized) {
    const uint32_t count = ppr_get_below(in, MOST_ARRAYS + 1, "the number of arrays");
    for (uint32_t i = 0, tables = 0; i < count; i++) {
        const char *name = ppr_get_text(in);
        auto const type = (ppr_array_type)ppr_get_number(in, PPR_ARRAY_TABLE, "an array's type");
        const uint64_t length = ppr_get_number(in, UINT64_MAX, "an array's length");
        const bool table = type == PPR_ARRAY_TABLE;
        TRY(ppr_expect(in, !table || length == store->pairs, "a table's length"));
        TRY(sized && table && tables++ < FREE_TABLES ? PPR_OK : ppr_decoder_claim(in, length));
        ppr_array *array = nullptr;
        TRY(ppr_store_array(store, name, type, length, &array));
        TRY(ppr_expect(in, store->count == i + 1, "an array's name"));
        ppr_get_into(in, item_of(type), array->items, array->count);
    }
    return in->status;
}

ppr_status ppr_store_check_whole(const ppr_store *store, uint32_t count) {
    return store->count == count
               ? PPR_OK
               : FAIL(store->pool->ctx, PPR_ERROR_FORMAT,
                      "the saved data lacks the array '%s', which its method needs",
                      store->arrays[count].name);
}
