/* libyaml's events, one at a time, with its errors put in a user's terms. */
#pragma once

#include <yaml.h>

#include "base/error.h"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the one that is next to be used */
    const char *text;
    Place origin;
    Error *error;
} Events;

/* Close it even if opening fails. */
bool events_open(Events *events, const char *text, Place origin, Error *error);
bool events_advance(Events *events);
Place events_place(const Events *events);
void events_close(Events *events);
