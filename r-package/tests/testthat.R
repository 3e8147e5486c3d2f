library(testthat)
library(cluesr)

test_check("cluesr")
