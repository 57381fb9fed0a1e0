package dev.giveway.benchmarks;

import java.time.Duration;

/**
 * How much work a run does.
 *
 * @param rows of the main table; its warm-up has a tenth
 * @param commits the most that are timed, after a warm-up of as many
 * @param commitTime the longest that they, and the warm-up, go on for
 * @param history how many commits Giveway's table grows to while its storage calls are counted
 */
record Size(int rows, int files, int commits, Duration commitTime, int liveFiles, int history) {
  /** The sizes that {@code --size} takes. */
  enum Name {
    SMOKE(new Size(8_000, 40, 20, Duration.ofSeconds(2), 100, 100)),
    SMALL(new Size(400_000, 200, 300, Duration.ofSeconds(4), 10_000, 1_000)),
    FULL(new Size(4_000_000, 200, 1_000, Duration.ofSeconds(6), 10_000, 100_000));

    @SuppressWarnings("ImmutableEnumChecker") // A record of values.
    final Size size;

    Name(Size size) {
      this.size = size;
    }
  }
}
