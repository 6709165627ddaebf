/* Trees in words, for the text that a coach reads and for the labels of a picture. */
#pragma once

#include "tree/tree.h"

typedef struct ppr_writer {
    ppr_text text;
    /* Writes a name that came from the user. Null quotes it wherever it could be misread. */
    void (*write_name)(ppr_text *text, const char *name);
    const char *line_break; /* Goes on with a long line. */
    size_t line_start;
    bool quote_classes; /* One has a bracket, so a bare one could be read on into a remark. */
} ppr_writer;

/* The words for degrees of firmness. The list ends with a null word. */
typedef struct ppr_degree {
    const char *words;
    double firmness;
} ppr_degree;

ppr_degree ppr_degree_at(uint32_t index);

ppr_writer ppr_writer_start(char *buffer, size_t capacity, const ppr_names *classes);

static inline void ppr_write(ppr_writer *writer, const char *words) {
    ppr_text_add(&writer->text, words);
}

void ppr_write_name(ppr_writer *writer, const char *name);
void ppr_write_quoted(ppr_text *text, const char *name);
void ppr_write_number(ppr_writer *writer, double number);

/* Starts a new line with these words. */
void ppr_write_line(ppr_writer *writer, const char *words);

/* Goes between the items of a list, and breaks a line that has grown long. */
void ppr_write_comma(ppr_writer *writer);

/* Writes a term as a condition, or just its value if it goes on from the one before. */
void ppr_write_term(ppr_writer *writer, const ppr_variables *variables, const ppr_term *term);

/* Writes the condition that leads to a node other than the root. */
void ppr_write_branch(ppr_writer *writer, const ppr_tree *tree, uint32_t node);

/* Writes a leaf's class, and then, if there is more to say, `gap` and a remark in brackets. */
void ppr_write_leaf(ppr_writer *writer, const ppr_tree *tree, uint32_t node, const char *gap);

/* Writes a line for each node but the root, whose branches are indented by `indent` steps. */
void ppr_write_branches(ppr_writer *writer, const ppr_tree *tree, uint32_t indent);
