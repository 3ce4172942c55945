/* An INMOD routine that makes the records 1, 2, 3 ... up to the number in USING, and can be restarted.
   Each has an INTEGER and a VARCHAR, in their binary form. */
#include "mloadc_inmod.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t given;

static void give(struct mloadc_inmod_block *block, int32_t number) {
  const size_t header = sizeof number + sizeof(uint16_t);
  const uint16_t length = (uint16_t)snprintf(block->body + header, sizeof block->body - header, "number %d", number);
  memcpy(block->body, &number, sizeof number);
  memcpy(block->body + sizeof number, &length, sizeof length);
  block->length = (int32_t)(header + length);
}

void _dynamn(struct mloadc_inmod_block *block, struct mloadc_inmod_parameters *parameters) {
  const int32_t request = block->status;
  block->status = 0;
  block->length = 0;
  switch (request) {
  case MLOADC_INMOD_FIRST:
  case MLOADC_INMOD_NEXT:
    if (given < strtol(parameters->text, NULL, 10))
      give(block, ++given);
    break;
  case MLOADC_INMOD_CHECKPOINT:
    memcpy(block->body, &given, sizeof given);
    block->length = sizeof given;
    break;
  case MLOADC_INMOD_RESTART:
  case MLOADC_INMOD_REWIND:
    memcpy(&given, block->body, sizeof given);
    break;
  case MLOADC_INMOD_END:
    break;
  default: /* It is no filter. */
    block->status = 1;
  }
}
