# The continual reassessment method: the dose whose mean response is nearest the target.
target: 0.25
start: best(input, -input)
cohort: 1

nearest_dose: best(input, -abs(plugin(expected()) - target))

# At most one dose above the last, and none above it if the last cohort's rate reached the target.
place_in_cohort: state(1, if(place_in_cohort < cohort, place_in_cohort + 1, 1))
cohort_events: state(0, if(place_in_cohort == 1, y, cohort_events + y))
last_dose: previous(input, start)
dose_above: best(if(input > last_dose, input, last_dose), if(input > last_dose, -input, -inf))
highest_allowed: if(cohort_events / cohort >= target, last_dose, dose_above)

allowed: if(step == 1, 1, input <= highest_allowed)
next: if(step == 1, start, nearest_dose)
estimate: nearest_dose
