package dev.giveway.internal.commands.output;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.internal.text.TextFormatter;
import java.time.Duration;
import java.util.function.Function;

/** A progress bar on standard error, drawn only on a terminal and after an initial delay. */
public final class ProgressBar implements Progress {
  private static final Duration INITIAL_DELAY = Duration.ofMillis(600);
  private static final Duration REFRESH_INTERVAL = Duration.ofMillis(100);
  private static final int WIDTH = 24;

  /** The stage under which clustering reports its plan count, between the stages of each plan. */
  private static final String PLANS_STAGE = "Plans";

  private final Console console;
  private final Environment environment;
  private final Duration startTime;
  private volatile Stage stage;
  private volatile String heading = "";
  private boolean ended;

  private record Stage(String name, long done, long total) {}

  private ProgressBar(Console console, Environment environment, String initialStage) {
    this.console = console;
    this.environment = environment;
    this.startTime = environment.elapsed();
    this.stage = new Stage(initialStage, 0, 0);
  }

  /** Runs {@code work} with a bar, which shows {@code initialStage} until the first report. */
  public static <T> T runWithProgress(
      Console console, Environment environment, String initialStage, Function<Progress, T> work) {
    if (!console.isTerminal()) {
      return work.apply(Progress.NONE);
    }
    ProgressBar bar = new ProgressBar(console, environment, initialStage);
    try (Environment.Timer redraws = environment.every(REFRESH_INTERVAL, bar::draw)) {
      return work.apply(bar);
    } finally {
      bar.end();
    }
  }

  @Override
  public void report(String name, long done, long total) {
    if (name.equals(PLANS_STAGE)) {
      heading = "Plan " + (done + 1) + " of " + total + ": ";
    } else {
      stage = new Stage(name, done, total);
    }
  }

  private synchronized void draw() {
    Duration elapsed = environment.elapsed().minus(startTime);
    if (!ended && elapsed.compareTo(INITIAL_DELAY) >= 0) {
      Stage current = stage;
      console.drawStatus(
          heading + current.name() + formatProgress(current) + "  " + elapsed.toSeconds() + "s");
    }
  }

  private static String formatProgress(Stage stage) {
    if (stage.total() <= 0) {
      return stage.done() == 0 ? "..." : ": " + TextFormatter.formatNumber(stage.done());
    }
    double fraction = Math.min(1, Math.max(0, stage.done() / (double) stage.total()));
    int filled = (int) (fraction * WIDTH);
    return " ["
        + "#".repeat(filled)
        + "-".repeat(WIDTH - filled)
        + "] "
        + (int) (fraction * 100)
        + "%";
  }

  private synchronized void end() {
    ended = true;
    console.eraseStatus();
  }
}
