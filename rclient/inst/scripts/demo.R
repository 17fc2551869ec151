library(psaa)

cat("These chips are simulated, so the values are no evidence of accuracy on real chips.\n\n")
chips <- psaaExample()
background <- psaaBackground(chips$batch, probes = chips$probes)
print(background)

cat("\nThe first probes of the first chip:\n")
print(digits = 3, head(data.frame(
  chips$probes[c("probeset", "sequence")],
  pm = as.matrix(background, "pm")[, 1], background = as.matrix(background)[, 1], truth = chips$true_background,
  row.names = NULL
)))
