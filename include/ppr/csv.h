/** @file
 *  Reading CSV files. */
#ifndef PPR_CSV_H
#define PPR_CSV_H

#include <ppr/tasks.h>

#endif
