package dev.giveway.internal.conflict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.files.FileGroupId;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConflictResolverTest {
  private static final InstantTime T1 = InstantTime.of("20270601000000001");
  private static final InstantTime T2 = InstantTime.of("20270601000000002");
  private static final WriteSet MINE = WriteSet.ofGroups(List.of(FileGroupId.of("ams", "f1")));
  private static final WriteSet OTHER = WriteSet.ofGroups(List.of(FileGroupId.of("ams", "f2")));
  private static final WriteResolution PROCEED = new WriteResolution.Proceed(List.of());

  private static WriteResolution resolveWrite(ConcurrentOperation... operations) {
    return ConflictResolver.resolveWrite(Priority.INGESTION, MINE, List.of(operations));
  }

  private static PlanResolution resolvePlan(ConcurrentOperation... operations) {
    return ConflictResolver.resolvePlan(Priority.CLUSTERING, MINE, false, List.of(operations));
  }

  private static ConcurrentOperation.Plan createPlan(
      InstantTime time, boolean cancellable, boolean cancelled) {
    return new ConcurrentOperation.Plan(time, MINE, Priority.CLUSTERING, cancellable, cancelled);
  }

  private static ConcurrentOperation.Writer createWriter(
      WriteSet declared, WriteSet undeclared, boolean alive) {
    return new ConcurrentOperation.Writer(T1, declared, undeclared, Priority.INGESTION, alive);
  }

  @Test
  void writerConflictsWithWhatCompletedOverItsGroups() {
    ConcurrentOperation completed = new ConcurrentOperation.Completed(T1, MINE);
    assertThat(resolveWrite(completed)).isEqualTo(new WriteResolution.Conflict(completed));
    assertThat(resolveWrite(new ConcurrentOperation.Completed(T1, OTHER))).isEqualTo(PROCEED);
  }

  @Test
  void writerPassesACancelledPlan() {
    assertThat(resolveWrite(createPlan(T1, false, true))).isEqualTo(PROCEED);
  }

  @Test
  void writerCancelsTheCancellablePlansThatItOutranks() {
    assertThat(resolveWrite(createPlan(T1, true, false), createPlan(T2, true, false)))
        .isEqualTo(new WriteResolution.Proceed(List.of(T1, T2)));
  }

  @Test
  void writerConflictsWithAPlanOfItsOwnRank() {
    ConcurrentOperation equal =
        new ConcurrentOperation.Plan(T1, MINE, Priority.INGESTION, true, false);
    assertThat(resolveWrite(equal)).isEqualTo(new WriteResolution.Conflict(equal));
  }

  @Test
  void writerCancelsNothingIfAnyPlanIsNotCancellable() {
    assertThat(resolveWrite(createPlan(T1, true, false), createPlan(T2, false, false)))
        .isEqualTo(new WriteResolution.Conflict(createPlan(T2, false, false)));
  }

  @Test
  void writerPassesAnotherPendingWriter() {
    assertThat(resolveWrite(createWriter(MINE, WriteSet.NONE, true))).isEqualTo(PROCEED);
  }

  @Test
  void planThatIsNamedAborts() {
    assertThat(ConflictResolver.resolvePlan(Priority.CLUSTERING, MINE, true, List.of()))
        .isEqualTo(new PlanResolution.Abort());
  }

  @Test
  void planConflictsWithACompletedWriteOverItsInputs() {
    ConcurrentOperation completed = new ConcurrentOperation.Completed(T1, MINE);
    assertThat(resolvePlan(completed)).isEqualTo(new PlanResolution.Conflict(completed));
    assertThat(resolvePlan(new ConcurrentOperation.Completed(T1, OTHER)))
        .isEqualTo(new PlanResolution.Complete());
  }

  @Test
  void planConflictsWithADeclaredWriterOnlyWhileItIsAlive() {
    assertThat(resolvePlan(createWriter(MINE, WriteSet.NONE, true)))
        .isInstanceOf(PlanResolution.Conflict.class);
    assertThat(resolvePlan(createWriter(MINE, WriteSet.TABLE, false)))
        .isEqualTo(new PlanResolution.Complete());
  }

  @Test
  void planWaitsForAWriterThatMayStillTouchItsGroups() {
    assertThat(resolvePlan(createWriter(OTHER, WriteSet.ofPartitions(List.of("ams")), true)))
        .isInstanceOf(PlanResolution.Wait.class);
    assertThat(resolvePlan(createWriter(OTHER, WriteSet.ofPartitions(List.of("sfo")), true)))
        .isEqualTo(new PlanResolution.Complete());
  }

  @Test
  void planDoesNotWaitWhenItAlreadyHasAConflict() {
    assertThat(
            resolvePlan(
                createWriter(WriteSet.NONE, WriteSet.TABLE, true),
                new ConcurrentOperation.Completed(T2, MINE)))
        .isInstanceOf(PlanResolution.Conflict.class);
  }

  @Test
  void wholePartitionsOverlapEveryGroupInThem() {
    WriteSet ams = WriteSet.ofPartitions(List.of("ams"));
    assertThat(List.of(MINE, ams, WriteSet.TABLE))
        .allMatch(ams::overlaps)
        .allMatch(WriteSet.TABLE::overlaps)
        .allMatch(MINE::overlaps);
    assertThat(List.of(WriteSet.ofPartitions(List.of("am")), WriteSet.NONE))
        .noneMatch(ams::overlaps);
    assertThat(WriteSet.TABLE.overlaps(WriteSet.NONE)).isFalse();
  }
}
