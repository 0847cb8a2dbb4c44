# Take `now` today, or 800 after a delay in weeks (y = 1), as in ADOpy.
# The model discounts hyperbolically; the truth does that, or discounts exponentially.
seed: 1
experiments: 1000
steps: 42

inputs:
  delay: choice(0.43, 0.714, 1, 2, 3, 4.3, 6.44, 8.6, 10.8, 12.9, 17.2, 21.5, 26, 52, 104, 156, 260, 520)
  now: grid(12.5, 787.5, 63)

truths:
  hyperbolic:
    log_k: uniform(-5, 0)
    tau: uniform(0.5, 5)
    k: 10^log_k
    y: bernoulli_logit(tau * (800 / (1 + k * delay) - now))
  exponential:
    log_k: uniform(-5, 0)
    tau: uniform(0.5, 5)
    k: 10^log_k
    y: bernoulli_logit(tau * (800 * exp(-k * delay) - now))

models:
  hyperbolic:
    log_k: uniform(-5, 0)
    tau: uniform(0.5, 5)
    k: 10^log_k
    y: bernoulli_logit(tau * (800 / (1 + k * delay) - now))

conditions:
  - truth: [hyperbolic, exponential]
    design: [adaptive, random]
