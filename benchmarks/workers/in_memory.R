# Print the seconds of each repeat of posterior's R-hat or summary. Arguments as in_memory.py.
suppressMessages(library(posterior))
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[2]
path <- arguments[3]
variables <- as.integer(arguments[4])

values <- readBin(path, "double", file.size(path) / 8)
x <- array(values, c(length(values) / variables / 4, 4, variables))
diagnostics <- list(rhat = c(rhat), summary = c(rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd))
run <- function(x) for (diagnostic in diagnostics[[task]]) apply(x, 3, diagnostic)

run(x[1:100, , 1, drop = FALSE])
for (attempt in seq_len(as.integer(arguments[5]))) {
  calls <- 0
  start <- Sys.time()
  repeat {
    run(x)
    calls <- calls + 1
    seconds <- as.numeric(Sys.time() - start, units = "secs")
    if (seconds >= 0.2) break
  }
  cat(seconds / calls, "\n")
}
