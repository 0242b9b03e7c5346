# Writes laid_out.rds, missing_as_text.rds and long_vector.rds. Run it here: Rscript laid_out.R
# These objects are built by hand in each package's layout; the packages did not make them.
# Draw d of variable v in chain c is c + v/10 + d/1024, as in ../formats/write.R.
library(posterior)
placed <- function(variables, draws = 12) {
  outer(outer(1:draws / 1024, 1:2, "+"), 1:variables / 10, "+")
}
x <- placed(3)
dimnames(x) <- list(NULL, NULL, c("mu", "theta[1]", "theta[2]"))
as_chains <- function(x) {
  coda::mcmc.list(lapply(1:2, function(c) coda::mcmc(x[, c, ], start = 101, thin = 5)))
}
chains <- as_chains(x)
classed <- function(class, ...) structure(list(...), class = class)
bugs <- function(...) classed("bugs", sims.array = x, sims.matrix = x[12:1, 1, ], ...)

# Chain 1 diverges in rows 2 and 7, and chain 2 in row 12. The depth in row d is d.
statistics <- array(c(1:24 %in% c(2, 7, 24), 1:12, 1:12), c(12, 2, 2))
dimnames(statistics) <- list(NULL, NULL, c("divergent__", "treedepth__"))
columns <- function(x) as.list(as.data.frame(x))
stanfit <- setClass("stanfit", list(sim = "list", stan_args = "list", model_name = "character"))
stan <- function(rows_of_statistics = 1:12, warmup_rows = 4) {
  stanfit(
    sim = list(
      samples = lapply(1:2, function(c) {
        structure(columns(x[, c, ]),
          sampler_params = columns(statistics[rows_of_statistics, c, ]),
          args = list(sampler_t = "NUTS(dense_e)", control = list(max_treedepth = c(9, 11)[c]))
        )
      }),
      fnames_oi = dimnames(x)[[3]], warmup2 = rep(warmup_rows, 2), iter = 24, warmup = 8, thin = 2
    ),
    stan_args = lapply(1:2, function(c) {
      control <- list(adapt_delta = c(0.9, 0.95)[c], max_treedepth = 10, adapt_engaged = FALSE)
      list(chain_id = 2 * c - 1, seed = 1234567840 + c, method = "sampling", control = control)
    }),
    model_name = "models/trial"
  )
}
cmdstanr <- function(class = "CmdStanMCMC", variables = dimnames(x)[[3]]) {
  metadata <- list(
    id = 1:2, seed = c(41, 42), algorithm = "hmc", engine = "nuts", max_treedepth = c(9, 11),
    iter_warmup = 100, iter_sampling = 24, thin = 2, variables = variables
  )
  private <- list(
    metadata_ = metadata, draws_ = as_draws_df(x)[24:1, ],
    sampler_diagnostics_ = as_draws_matrix(as_draws_array(statistics))
  )
  classed(c(class, "CmdStanFit"),
    .__enclos_env__ = list(private = private), runset = list(args = list(chain_ids = 1:3))
  )
}
glmm <- function(c, design = 1, start = 101) {
  run <- coda::mcmc(x[, c, ], start, thin = 5)
  classed("MCMCglmm",
    Sol = run[, 1:2], VCV = coda::mcmc(cbind(mu = x[, c, 3]), start, thin = 5), X = list(x = design)
  )
}
both <- array(c(x, statistics), c(12, 2, 5), list(NULL, NULL, unlist(c(dimnames(x), dimnames(statistics)))))
parts <- c("Sol", "VCV", "CP", "Lambda", "ThetaS", "Deviance")
part <- function(name) coda::mcmc(placed(6)[, 1, match(name, parts)], 101, thin = 5)
by_element <- aperm(placed(6), c(3, 1, 2))

saveRDS(compress = "xz", file = "laid_out.rds", list(
  jagsUI = classed("jagsUI",
    samples = chains, other = as_chains(x + 1),
    mcmc.info = list(n.iter = 163, n.burnin = 100, n.thin = 5)
  ),
  jagsUIbasic = classed("jagsUIbasic", samples = chains),
  runjags = classed("runjags", mcmc = chains, other = as_chains(x + 1), burnin = 100, thin = 5),
  no_burnin = classed("runjags", mcmc = chains, burnin = 0, thin = 5),
  gemtc = classed("mtc.result", samples = chains, sampler = "rjags", other = as_chains(x + 1)),
  gemtc_bugs = classed("mtc.result", samples = chains, sampler = "BRugs"),
  OpenBUGS = bugs(n.iter = 32, n.burnin = 20, n.thin = 5, model.file = "model.txt"),
  WinBUGS = bugs(n.iter = 156, n.burnin = 100, n.thin = 5, program = "WinBUGS"),
  MultiBUGS = bugs(n.iter = 165, n.burnin = 100, n.thin = 5, program = "MultiBUGS"),
  JAGS = bugs(n.iter = 160, n.burnin = 100, n.thin = 5, program = "jags"),
  no_length = bugs(),
  stanfit = stan(),
  brms = classed("brmsfit", fit = stan(5:12), version = list(brms = package_version("2.20.4"))),
  RBesT = classed("gMAP", fit = stan(), data = data.frame(chain = 1, y = 1:3)),
  OncoBayes2 = classed("blrmfit", stanfit = stan()),
  multinma = classed("stan_nma", stanfit = stan()),
  only_warmup = stan(warmup_rows = 12),
  cmdstanr = cmdstanr(),
  partly_loaded = cmdstanr(variables = c("mu", "tau")),
  variational = cmdstanr("CmdStanVB"),
  MCMCglmm = lapply(1:2, glmm),
  two_designs = lapply(1:2, function(c) glmm(c, c)),
  axes = structure(aperm(x, c(2, 3, 1)),
    dimnames = list(chain = NULL, variable = dimnames(x)[[3]], draw = NULL)
  ),
  mcarray = list(m = structure(by_element, dim = c(2, 3, iteration = 12, chain = 2), class = "mcarray")),
  rvars = draws_rvars(m = rvar(
    array(placed(6), c(24, 2, 3), list(NULL, c("a", "b"), NULL)),
    nchains = 2
  )),
  beside = list(draws = as_draws_df(x)[24:1, ], record = as_draws_list(as_draws_array(statistics))),
  with_warmup = list(warmup_draws = as_chains(x + 1), draws = chains),
  one_nimble_chain = list(samples = x[, 1, ], summary = cbind(Mean = 1:3, Median = 1:3)),
  part_first = list(part = chains[, 1:2], whole = as_draws_array(x), thinned = chains),
  with_record = list(plain = chains, fit = stan(warmup_rows = 0)),
  with_less = list(plain = chains, fit = list(draws = as_draws_array(both))),
  apart = list(draws = as_draws_array(x), other = list(record = as_draws_array(statistics))),
  descending = data.frame(a = 12:1),
  every_part = do.call(classed, c("MCMCglmm", sapply(parts, part, simplify = FALSE))),
  two_lengths = lapply(1:2, function(c) glmm(c, start = 100 + c)),
  last_differs = structure(c(chains, list(chains[[1]][, 3:1])), class = "mcmc.list"),
  two_fits = list(a = chains, b = as_chains(x + rep(0:1, c(71, 1)))),
  arms = list(active = x[, 1, ], control = x[, 2, ]),
  summaries = rep(list(cbind(mean = 1:3, median = 1:3)), 2),
  extracted = list(mu = c(x[, , 1]), lp__ = c(x[, , 2]))
))
saveRDS(data.frame(a = c(NA, NaN, Inf, -Inf, 0.5), n = c(1:4, NA)), "missing_as_text.rds", ascii = TRUE)
saveRDS(data.frame(a = 1:300000 %% 997 / 8), "long_vector.rds", compress = "xz")
