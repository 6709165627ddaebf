/** @file
 *  All of libppr. */
#ifndef PPR_PPR_H
#define PPR_PPR_H

#include <ppr/change.h>
#include <ppr/context.h>
#include <ppr/csv.h>
#include <ppr/domain.h>
#include <ppr/evaluation.h>
#include <ppr/experience.h>
#include <ppr/experiment.h>
#include <ppr/grid_ctp.h>
#include <ppr/learner.h>
#include <ppr/library.h>
#include <ppr/method.h>
#include <ppr/partitions.h>
#include <ppr/plan.h>
#include <ppr/random.h>
#include <ppr/save.h>
#include <ppr/similarity.h>
#include <ppr/tasks.h>
#include <ppr/taxi.h>
#include <ppr/tree.h>
#include <ppr/variables.h>

#endif
