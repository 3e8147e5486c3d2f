# Evaluates `work`, with a progress bar if one is wanted.
with_bar <- function(work, progress) {
  if (isTRUE(progress)) progressr::with_progress(work, enable = TRUE) else work
}

# A function that hears a share from 0 to 1, and moves a progressor of 100 steps there.
advancer <- function(tick) {
  force(tick)
  shown <- 0
  function(share) {
    tick(amount = max(floor(100 * share) - shown, 0))
    shown <<- max(floor(100 * share), shown)
  }
}
