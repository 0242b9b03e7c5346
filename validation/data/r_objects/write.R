# Writes the .rds files in this folder. Run it here: Rscript write.R
library(posterior)

x <- array(1:48 / 8, c(12, 2, 2), list(NULL, NULL, c("mu", "θ")))
draws <- as_draws_array(x)
chains <- coda::mcmc.list(lapply(1:2, function(c) coda::mcmc(x[, c, ])))
frame <- data.frame(
  chain = factor(rep(c("B", "A"), each = 12)), mu = 1:24 / 8, count = c(NA, 2:24),
  flag = c(TRUE, NA, rep(FALSE, 22))
)
with_matrix <- frame
with_matrix$m <- matrix(0, 24, 2)
named_axes <- x
names(dimnames(named_axes)) <- c("iterations", "chains", "parameters")
other <- x[, 2, ]
colnames(other) <- c("mu", "tau")

objects <- list(
  frame = frame,
  long = data.frame(Chain = rep(1:2, each = 12), Parameter = "mu", value = 1:24 / 8),
  named_axes = named_axes,
  without_chain_3 = as_draws_array(array(1:48 / 8, c(12, 4, 1)))[, -3, ],
  integer64 = data.frame(n = bit64::as.integer64(c(7, -2, NA, 2^40))),
  one_variable = chains[, 1],
  one_chain = chains[[1]],
  matrix = as.matrix(chains, chains = TRUE, iters = TRUE),
  unnamed_axes = x,
  no_names = matrix(0, 12, 2),
  rvars = as_draws_rvars(draws),
  weighted = weight_draws(draws, rep(1, 24)),
  list = list(1, 2),
  symbol = quote(a),
  matrix_column = with_matrix,
  text_column = cbind(frame, note = "text"),
  unequal = structure(list(chains[[1]], coda::mcmc(x[1:9, 2, ])), class = "mcmc.list"),
  other_variables = structure(list(chains[[1]], coda::mcmc(other)), class = "mcmc.list"),
  brmsfit = structure(list(fit = structure(list(), class = "stanfit")), class = "brmsfit"),
  sequence = data.frame(a = 1:2e9)
)
for (name in names(objects)) saveRDS(objects[[name]], paste0(name, ".rds"))
save(draws, file = "workspace.RData")

# Every kind of item that R serialises, around one fit, in each form of file.
cycle <- new.env()
cycle$self <- cycle
cycle$fit <- chains
delayedAssign("promise", stop("never run"), assign.env = cycle)
everything <- list(
  code = compiler::cmpfun(function(a, ...) if (a) function() sum(...) else cycle), builtin = sum,
  special = `if`, call = y ~ x, expression = expression(a + 1), raw = as.raw(0:255), complex = 1i,
  text = c(NA, "", "a b\n?\\\"", iconv("é", "UTF-8", "latin1")), namespace = asNamespace("stats"),
  pointer = new("externalptr"), pairs = pairlist(a = 1, 2), sorted = sort(c(2, NA, 1)), held = cycle
)
forms <- list(
  gzip = list(), version_2 = list(version = 2, compress = "bzip2"),
  text = list(ascii = TRUE, compress = "xz")
)
for (name in names(forms)) {
  do.call(saveRDS, c(list(everything, paste0("everything_", name, ".rds")), forms[[name]]))
}
writeBin(memCompress(serialize(everything, NULL, xdr = FALSE), "xz"), "everything_native.rds")
writeBin(memCompress(serialize(everything, NULL, ascii = NA), "xz"), "everything_hexadecimal.rds")
trace <- function(values, ...) structure(as.vector(values), dim = c(...), class = "mcarray")
saveRDS(list(mu = trace(x[, , 1], 1, iteration = 12, chain = 2)), "mcarray.rds")
saveRDS(as.array(chains[, 1]), "coda_one_variable.rds")
saveRDS(suppressWarnings(as_draws_array(as.array(chains))), "coda_swapped.rds")
saveRDS(as_draws_list(as_draws_array(array(1:48 / 8, c(12, 4, 1))))[-3], "list_without_3.rds")
