// What every example does with a failed call. errors.c shows how to carry on instead.
#ifndef CHECK_H
#define CHECK_H

#include <clues.h>
#include <stdio.h>
#include <stdlib.h>

static void check(clues_status status) {
  if (status != CLUES_OK) {
    fprintf(stderr, "clues: %s\n", clues_error_message());
    exit(EXIT_FAILURE);
  }
}

#endif
