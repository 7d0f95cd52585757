/* A folder that stands for a server's assets. Its files are known by their hashes, whatever their names. */
#ifndef MOTE_CONVERT_FOLDER_H
#define MOTE_CONVERT_FOLDER_H

#include "protocol/document/document.h"

/* Points `context` at the folder. When that fails, it says why on standard error. */
bool mote_open_asset_folder(const char *folder, mote_context *context);
void mote_close_asset_folder(mote_context *context);

#endif
