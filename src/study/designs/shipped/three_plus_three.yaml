# From the lowest dose, in threes: 0 of 3 or 1 of 6 goes up, 1 of 3 repeats, and anything worse stops.
cohort: 3

lowest_dose: best(input, -input)
highest_dose: best(input, input)
last_dose: previous(input, lowest_dose)
dose_above: best(input, if(input > last_dose, -input, -inf))
dose_below: best(input, if(input < last_dose, input, -inf))

dose_failed: here(y) >= 2
dose_passed: if(here(y) == 0, here(1) >= 3, (here(y) == 1) * (here(1) >= 6))

next: if(step == 1, lowest_dose, if(dose_passed, dose_above, last_dose))
stop: max(dose_failed, dose_passed * (last_dose == highest_dose))
estimate: if(dose_failed, if(last_dose == lowest_dose, none, dose_below), highest(input, none))
