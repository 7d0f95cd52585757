/* What a model loses in conversion. Each note is a line on standard error, which the parent passes to the uploader. */
#ifndef MOTE_BASE_NOTES_H
#define MOTE_BASE_NOTES_H

#include <stddef.h>
#include <stdint.h>

/* `kind` is "texture" or "material library". A file is noted once, however often it is used. */
void mote_note_outside_file(const char *kind, const char *name, size_t length);
void mote_note_undecoded_texture(size_t index);
void mote_note_simplified_level(size_t triangles, size_t kept);
void mote_note_coarser_vectors(const uint32_t cells[3]);

/* For after a conversion that worked: a refusal has standard error to itself. */
void mote_print_notes(void);

#endif
