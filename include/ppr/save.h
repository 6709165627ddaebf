/** @file
 *  Saving and loading, and moving a learner to another library. */
#ifndef PPR_SAVE_H
#define PPR_SAVE_H

#include <ppr/learner.h>

PPR_BEGIN_DECLS

/** @defgroup save Saving and loading
 *  Libraries, learners, task sets, partition sets and trees, in the format of @ref formats.
 *
 *  Each has the same four calls, and what is loaded behaves as the original would, to the bit.
 *
 *  - `_save` replaces a file at once and syncs it: after a crash or a failed write the path has the
 *    old contents or the new. A new file can be read by its owner alone, and one that exists keeps
 *    its mode. It fails with @ref PPR_ERROR_FILE, naming the path and the cause.
 *  - `_load` reads such a file.
 *  - `_to_bytes` writes the same bytes to a buffer; see @ref buffers. One that is too small is left
 *    with a part of them. For all but a task set it allocates nothing.
 *  - `_from_bytes` reads exactly `length` bytes, at any alignment, and keeps no pointer to them.
 *
 *  Loading fails with @ref PPR_ERROR_FORMAT for data that is damaged, cut short or of another kind,
 *  and with @ref PPR_ERROR_UNSUPPORTED for a later version of the format. The caller frees what is
 *  loaded. Time is linear in the handle's size.
 *  @{ */

/** Saves a library to a file. */
PPR_API ppr_status ppr_library_save(ppr_context *context, const ppr_library *library,
                                    const char *path);

/** Loads a library from a file.
 *  @errors @ref PPR_ERROR_UNSUPPORTED if @p context does not have its method; see
 *  ppr_context_add_method(). */
PPR_API ppr_status ppr_library_load(ppr_context *context, const char *path, ppr_library **library);

/** Saves a library to a buffer. */
PPR_API ppr_status ppr_library_to_bytes(ppr_context *context, const ppr_library *library,
                                        void *buffer, size_t capacity, size_t *needed);

/** As ppr_library_load(), from a buffer. */
PPR_API ppr_status ppr_library_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                          ppr_library **library);

/** Saves a learner to a file, between any two calls: its features, what it has learned, its rules,
 *  its random streams and its open decisions. Its library is not in the file. */
PPR_API ppr_status ppr_learner_save(const ppr_learner *learner, const char *path);

/** Loads a learner of @p library from a file. What ppr_learner_reserve() took is not taken again.
 *  @errors @ref PPR_ERROR_MISMATCH if it was saved with a library of other contents. */
PPR_API ppr_status ppr_learner_load(ppr_context *context, const ppr_library *library,
                                    const char *path, ppr_learner **learner);

/** As ppr_learner_save(), to a buffer. */
PPR_API ppr_status ppr_learner_to_bytes(const ppr_learner *learner, void *buffer, size_t capacity,
                                        size_t *needed);

/** As ppr_learner_load(), from a buffer. */
PPR_API ppr_status ppr_learner_from_bytes(ppr_context *context, const ppr_library *library,
                                          const void *bytes, size_t length, ppr_learner **learner);

/** Makes a learner of a rebuilt @p library that knows what @p learner has learned of its task, and
 *  has its rules, counters and open decisions. @p learner is left as it was.
 *
 *  States, actions and features are matched by their definitions, so their order may change and
 *  new ones may come; @ref deploying has the details. @p features is NULL, or has a value for each
 *  of the new library's features: NaN keeps the learner's own, if it has one.
 *  @errors @ref PPR_ERROR_MISMATCH, naming the cause, for another method or discount, changed bin
 *  edges, or a state variable, label, state or action that is gone.
 *  @cost Linear in states × actions. */
PPR_API ppr_status ppr_learner_move(const ppr_learner *learner, const ppr_library *library,
                                    const double *features, ppr_learner **moved);

/** Saves a task set to a file, with its domain, its expert and all that its tasks were given.
 *  Models that share their transitions are saved, and loaded, with one copy of them.
 *  @errors @ref PPR_ERROR_UNSUPPORTED if its domain or a task's model is a simulator. */
PPR_API ppr_status ppr_tasks_save(const ppr_tasks *tasks, const char *path);

/** Loads a task set from a file. */
PPR_API ppr_status ppr_tasks_load(ppr_context *context, const char *path, ppr_tasks **tasks);

/** As ppr_tasks_save(), to a buffer. */
PPR_API ppr_status ppr_tasks_to_bytes(const ppr_tasks *tasks, void *buffer, size_t capacity,
                                      size_t *needed);

/** Loads a task set from a buffer. */
PPR_API ppr_status ppr_tasks_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                        ppr_tasks **tasks);

/** Saves a partition set to a file, with its definitions. */
PPR_API ppr_status ppr_partitions_save(ppr_context *context, const ppr_partitions *partitions,
                                       const char *path);

/** Loads a partition set from a file. */
PPR_API ppr_status ppr_partitions_load(ppr_context *context, const char *path,
                                       ppr_partitions **partitions);

/** Saves a partition set to a buffer. */
PPR_API ppr_status ppr_partitions_to_bytes(ppr_context *context, const ppr_partitions *partitions,
                                           void *buffer, size_t capacity, size_t *needed);

/** Loads a partition set from a buffer. */
PPR_API ppr_status ppr_partitions_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                             ppr_partitions **partitions);

/** Saves a tree to a file, with its features and classes. */
PPR_API ppr_status ppr_tree_save(ppr_context *context, const ppr_tree *tree, const char *path);

/** Loads a tree from a file. */
PPR_API ppr_status ppr_tree_load(ppr_context *context, const char *path, ppr_tree **tree);

/** Saves a tree to a buffer. */
PPR_API ppr_status ppr_tree_to_bytes(ppr_context *context, const ppr_tree *tree, void *buffer,
                                     size_t capacity, size_t *needed);

/** Loads a tree from a buffer. */
PPR_API ppr_status ppr_tree_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                       ppr_tree **tree);

/** @} */

PPR_END_DECLS
#endif
