/* A model that is one of several: a posterior for each member, weighted by its evidence. */
#pragma once

#include "posterior/posterior.h"

Posterior *one_of_new(const Setup *setup, const Model *model, double rate, Posterior *sibling,
                      PosteriorMaker *make_member);
