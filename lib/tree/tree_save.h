/* Saving a tree's nodes. Whoever owns the words that they are about saves those. */
#pragma once

#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "tree/tree.h"

void ppr_put_nodes(ppr_encoder *out, const ppr_tree *tree);

/* Room in the decoder's scratch memory, which one tree after another uses. Start it zeroed. */
typedef struct ppr_tree_room {
    ppr_tree_parts draft;
    uint32_t *queue;
} ppr_tree_room;

[[nodiscard]] ppr_status ppr_get_nodes(ppr_decoder *in, const ppr_tree_words *words,
                                       ppr_tree_room *room, const ppr_tree **tree);
