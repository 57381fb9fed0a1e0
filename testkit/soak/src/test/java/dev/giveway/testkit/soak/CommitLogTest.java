package dev.giveway.testkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.timeline.InstantTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The soak proves only as much as its check can see. */
class CommitLogTest {
  private static final InstantTime FIRST = InstantTime.of("20270101000000001");
  private static final InstantTime SECOND = InstantTime.of("20270101000000002");
  private static final CommitLog.Row A = new CommitLog.Row("a", "one", FIRST);
  private static final CommitLog.Row B = new CommitLog.Row("b", "one", FIRST);
  private static final CommitLog.Row LATER_B = new CommitLog.Row("b", "two", SECOND);
  private static final CommitLog.Row C = new CommitLog.Row("c", "two", SECOND);

  private final CommitLog ledger = new CommitLog();

  CommitLogTest() {
    ledger.recordStart("one", List.of("a", "b"));
    ledger.recordAcknowledgement("one", FIRST);
    ledger.recordStart("two", List.of("b", "c"));
  }

  private String checkRows(CommitLog.Row... rows) {
    return String.join("\n", ledger.checkRows(ledger.acknowledged(), List.of(rows)));
  }

  @Test
  void anUnacknowledgedWriteIsThereWholeOrNotAtAll() {
    assertThat(checkRows(A, B)).isEmpty();
    assertThat(checkRows(A, LATER_B, C)).isEmpty();
    assertThat(checkRows(A, B, C)).contains("b of two");
  }

  @Test
  void lostDoubledAndInventedRowsAreNamed() {
    assertThat(checkRows(A)).contains("b of one");
    assertThat(checkRows(A, B, B)).contains("twice");
    assertThat(checkRows(A, B, new CommitLog.Row("z", "one", FIRST))).contains("never written");
    assertThat(checkRows(A, new CommitLog.Row("b", "one", SECOND))).contains("another attempt");
    ledger.recordAcknowledgement("two", SECOND);
    assertThat(checkRows(A, B)).contains("b of two", "c of two");
  }
}
