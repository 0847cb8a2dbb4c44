/* The designs that come with the program, written in the language of studies. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name, *text;
} ShippedDesign;

/* Ends in a row with no name. */
extern const ShippedDesign shipped_designs[];

/* NULL if there is none. */
static inline const ShippedDesign *shipped_design(const char *name) {
    for (const ShippedDesign *design = shipped_designs; design->name; design++)
        if (equal(design->name, name))
            return design;
    return NULL;
}
