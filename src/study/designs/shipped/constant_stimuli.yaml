# Every candidate once in a fresh random order, over and over.
score: random() - here(1)
