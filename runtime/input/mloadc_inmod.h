/* The interface between mloadc and an INMOD routine, in C. It has the layout of Teradata's, so a routine that
   declares the blocks for itself does not need this file. */
#ifndef MLOADC_INMOD_H
#define MLOADC_INMOD_H

#include <stdint.h>

enum {
  MLOADC_INMOD_MAX_RECORD = 64004,
  MLOADC_INMOD_MAX_POSITION = 100,
  MLOADC_INMOD_MAX_PARAMETERS = 1024,
};

/* What `status` asks of the routine. */
enum mloadc_inmod_request {
  MLOADC_INMOD_FIRST = 0,      /* start, and give the first record */
  MLOADC_INMOD_NEXT = 1,       /* give the next record */
  MLOADC_INMOD_RESTART = 2,    /* start, at the position in the body */
  MLOADC_INMOD_CHECKPOINT = 3, /* put your position in the body */
  MLOADC_INMOD_REWIND = 4,     /* as 2, after a restart of the database; mloadc never sends it */
  MLOADC_INMOD_END = 5,        /* the import is over */
  MLOADC_INMOD_START = 6,      /* start as a filter */
  MLOADC_INMOD_FILTER = 7,     /* change the record in the body; a length of 0 drops it */
};

struct mloadc_inmod_block {
  /* The request on entry. Set it to 0 for success. Any other answer to 0, 1 or 7 ends the input, as does a
     length of 0 in answer to 0 or 1; to the other requests it ends the job. */
  int32_t status;
  int32_t length; /* of the bytes in the body */
  char body[MLOADC_INMOD_MAX_RECORD];
};

struct mloadc_inmod_parameters {
  uint32_t sequence; /* the number of the record in hand, from 1 */
  uint16_t length;
  char text[MLOADC_INMOD_MAX_PARAMETERS + 1]; /* of USING (...), followed by zeros */
};

#ifndef __cplusplus
#pragma GCC visibility push(default)
void _dynamn(struct mloadc_inmod_block *block, struct mloadc_inmod_parameters *parameters);
int BLKEXIT(struct mloadc_inmod_block *block); /* FastLoad's name for it */
#pragma GCC visibility pop
#endif

#endif
