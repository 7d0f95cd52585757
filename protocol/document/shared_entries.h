/* Structural sharing between a document's revisions. Each entry of a scene's own collections (an effect, a preset, a
 * prop) is immutable and counts its references. A revision shares the entries that its write left alone, with their
 * compiled form and their text, so a write costs what it touches and not what the scene holds. In a document's JSON,
 * a shared entry is one of cJSON's references. */
#ifndef MOTE_DOCUMENT_SHARED_ENTRIES_H
#define MOTE_DOCUMENT_SHARED_ENTRIES_H

#include "protocol/document/walk.h"

/* A copy of a scene's JSON that refers to the same entries, and must not outlive them. NULL when out of memory. */
cJSON *mote_borrow_scene(const cJSON *json);
/* The entry of `map` itself or, if it is shared, a copy that has taken its place. NULL when out of memory. */
cJSON *mote_unshare(mote_walk *walk, cJSON *map, cJSON *entry);

/* Gives `document`, whose JSON was borrowed from `before` (which may be NULL), its entries and its compiled scene.
 * Cues come out with empty edits. */
bool mote_commit_entries(mote_walk *walk, mote_document *document, const mote_document *before);
/* The same text as mote_json_print's compact form. */
char *mote_print_entries(const mote_document *document, size_t *size);
/* Takes the shared records out of the document's scene, which can then be destroyed, and releases its entries. */
void mote_release_entries(mote_document *document);

#endif
