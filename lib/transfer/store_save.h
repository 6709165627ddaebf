/* Saving a store's arrays, which are all that a method knows. */
#pragma once

#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "transfer/store.h"

/* `sized` says that the reader will know the number of pairs from outside the file, as a learner
 * does from its library. The untouched parts of its tables then take no room at all. */
[[nodiscard]] ppr_status ppr_put_store(ppr_encoder *out, const ppr_store *store, bool sized);

/* Fills an empty store. */
[[nodiscard]] ppr_status ppr_get_store(ppr_decoder *in, ppr_store *store, bool sized);

/* Fails if the method, on opening a store that was loaded with `count` arrays, had to make more. */
[[nodiscard]] ppr_status ppr_store_check_whole(const ppr_store *store, uint32_t count);
