# Writes the R, SAS and Stata files in this folder. Run it here: Rscript write.R
# Made with R 4.5.3, posterior 1.6.1, coda 0.19-4.1 and haven 2.5.5.
# Draw d of variable v in chain c is c + v/10 + d/1024, so a misplaced value shows where it is from.
library(posterior)

names <- c("mu", "theta[1]", "theta[2]")
x <- outer(outer(1:12 / 1024, 1:2, "+"), 1:3 / 10, "+")
dimnames(x) <- list(NULL, NULL, names)
draws <- as_draws_array(x)

saveRDS(draws, "draws_array.rds")
saveRDS(as_draws_df(draws), "draws_df.rds", compress = "xz")
saveRDS(as_draws_matrix(draws), "draws_matrix.rds", compress = "bzip2")
saveRDS(as_draws_list(draws), "draws_list.rds", compress = FALSE)
chains <- coda::mcmc.list(lapply(1:2, function(c) coda::mcmc(x[, c, ], start = 101, thin = 5)))
saveRDS(chains, "mcmc_list.rds")
write.csv2(as_draws_df(draws), "write_csv2.csv")
write.table(as_draws_df(draws), "write_table.txt")

# The layout of PROC MCMC's OUTPOST data set, stacked. These are not files from SAS.
outpost <- data.frame(
  Chain = rep(1:2, each = 12), Iteration = 1000 + 1:12,
  mu = c(x[, , 1]), theta1 = c(x[, , 2]), theta2 = c(x[, , 3])
)
haven::write_xpt(outpost, "outpost_5.xpt", version = 5, name = "POST")
haven::write_xpt(outpost, "outpost_8.xpt", version = 8, name = "POST")
haven::write_sas(outpost, "outpost.sas7bdat")
haven::write_dta(setNames(outpost, c("_chain", "_index", names(outpost)[3:5])), "stata.dta")
