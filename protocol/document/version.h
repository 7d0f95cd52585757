#ifndef MOTE_VERSION_H
#define MOTE_VERSION_H

/* The release. */
#define MOTE_VERSION "0.1.0"
/* The newest `version` of a scene document that this release reads. */
#define MOTE_DOCUMENT_VERSION 1

#endif
