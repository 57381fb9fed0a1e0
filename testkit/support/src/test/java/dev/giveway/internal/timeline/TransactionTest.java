package dev.giveway.internal.timeline;

import static dev.giveway.internal.timeline.TransactionTest.Step.ABORT;
import static dev.giveway.internal.timeline.TransactionTest.Step.ARCHIVE;
import static dev.giveway.internal.timeline.TransactionTest.Step.CANCEL;
import static dev.giveway.internal.timeline.TransactionTest.Step.COMPLETE;
import static dev.giveway.internal.timeline.TransactionTest.Step.DECLARE;
import static dev.giveway.internal.timeline.TransactionTest.Step.DISARM;
import static dev.giveway.internal.timeline.TransactionTest.Step.ERASE;
import static dev.giveway.internal.timeline.TransactionTest.Step.FINISH;
import static dev.giveway.internal.timeline.TransactionTest.Step.RETIRE;
import static dev.giveway.internal.timeline.TransactionTest.Step.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every step of the state machine, from every state of a plan and of a write. */
class TransactionTest extends StoreScenario {
  enum Step {
    START,
    DECLARE,
    COMPLETE,
    FINISH,
    CANCEL,
    DISARM,
    ABORT,
    ERASE,
    RETIRE,
    ARCHIVE
  }

  private static final ClusteringPlanMetadata PLAN =
      ClusteringPlanMetadata.of(
          List.of(
              new ClusteringPlanMetadata.Group(
                  List.of(
                      new ClusteringPlanMetadata.Input(
                          FileGroupId.of("ams", "f1"), Optional.empty(), List.of())),
                  1)),
          Map.of(),
          2,
          true,
          "planner");

  /** An action, the steps so far, and the steps that are then allowed. */
  private record StartState(Action action, List<Step> steps, Set<Step> allowed) {}

  static Stream<Arguments> everyTransitionFromEveryState() {
    List<StartState> startStates = new ArrayList<>();
    for (Action action : List.of(Action.CLUSTERING, Action.COMMIT)) {
      Set<Step> cancelled =
          action.equals(Action.COMMIT)
              ? Set.of(CANCEL, DISARM, ABORT, ERASE)
              : Set.of(CANCEL, DISARM, ABORT);
      startStates.add(new StartState(action, List.of(), Set.of(START, CANCEL)));
      startStates.add(new StartState(action, List.of(START), Set.of(DECLARE, COMPLETE, CANCEL)));
      startStates.add(new StartState(action, List.of(START, COMPLETE), Set.of(ARCHIVE)));
      startStates.add(new StartState(action, List.of(CANCEL), cancelled));
      startStates.add(new StartState(action, List.of(START, CANCEL), cancelled));
      startStates.add(
          new StartState(action, List.of(START, CANCEL, ABORT), Set.of(DISARM, RETIRE)));
      startStates.add(
          new StartState(action, List.of(CANCEL, ABORT, RETIRE), Set.of(DISARM, RETIRE, ARCHIVE)));
    }
    startStates.add(new StartState(Action.CLEAN, List.of(), Set.of(START, FINISH)));
    startStates.add(
        new StartState(Action.ROLLBACK, List.of(START), Set.of(DECLARE, COMPLETE, FINISH)));
    startStates.add(new StartState(Action.CLEAN, List.of(FINISH), Set.of(ARCHIVE)));
    return startStates.stream()
        .map(startState ->
            Arguments.of(startState.action(), startState.steps(), startState.allowed()));
  }

  @ParameterizedTest(name = "{0} after {1}")
  @MethodSource
  void everyTransitionFromEveryState(Action action, List<Step> steps, Set<Step> allowed) {
    Set<Step> taken = EnumSet.noneOf(Step.class);
    for (Step step : Step.values()) {
      InstantTime time = createInstantAfter(action, steps.toArray(Step[]::new));
      List<TableInstant> before = store.loadTimeline().instants();
      try {
        applyStep(time, step);
        taken.add(step);
      } catch (IllegalStateException refusal) {
        assertThat(refusal).hasMessageContaining(time.value());
        assertThat(store.loadTimeline().instants()).isEqualTo(before);
      }
    }
    assertThat(taken).containsExactlyInAnyOrderElementsOf(allowed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          commit     | START                     | INFLIGHT  | commit.requested inflight
          commit     | START COMPLETE            | COMPLETED | commit commit.requested inflight
          commit     | START CANCEL ABORT        | ABORTED   | commit.aborted commit.requested
          clustering | START COMPLETE            | COMPLETED | clustering.inflight clustering.requested replacecommit
          clustering | CANCEL                    | REQUESTED | replacecommit.requested
          clustering | START CANCEL              | INFLIGHT  | replacecommit.requested
          clustering | START CANCEL ABORT        | ABORTED   | clustering.aborted replacecommit.requested
          clustering | START CANCEL ABORT RETIRE | ABORTED   | clustering.aborted
          clean      | FINISH                    | COMPLETED | clean clean.inflight clean.requested
          """)
  void stepsLeaveTheseFiles(String action, String steps, State state, String files) {
    InstantTime time =
        createInstantAfter(
            new Action(action),
            Stream.of(steps.split(" ")).map(Step::valueOf).toArray(Step[]::new));
    assertThat(findInstant(time).state()).isEqualTo(state);
    assertThat(storage.names(store.getLayout().getTimelineDirectory()))
        .map(name -> name.substring(name.indexOf('.') + 1))
        .containsExactlyInAnyOrder(files.split(" "));
  }

  @Test
  void aPlanAndItsFirstRequestStayReadableToAnyProcessUntilAfterArchival() {
    InstantTime time = createInstantAfter(Action.CLUSTERING, START, CANCEL);
    CancelRequest first =
        store.getInstantReader().readCancelRequest(findInstant(time)).orElseThrow();
    for (Step step : List.of(CANCEL, ABORT, RETIRE, ARCHIVE)) {
      applyStep(time, step);
      TableStore other = openStore(storage, clock);
      TableInstant instant =
          other
              .loadTimeline()
              .find(time)
              .or(() -> other.loadAbortedTimeline().find(time))
              .orElseThrow();
      assertThat(instant.action()).isEqualTo(Action.CLUSTERING);
      assertThat(other.getInstantReader().readPlan(instant)).contains(PLAN);
      assertThat(other.getInstantReader().readCancelRequest(instant)).contains(first);
    }
    assertThat(store.loadTimeline().instants()).isEmpty();
    assertThat(storage.names(TablePaths.CANCEL_REQUESTS)).isEmpty();
  }

  @Test
  void aTimeIsNeverGivenOutAgainThoughItsInstantWasErased() {
    InstantTime erased = createInstantAfter(Action.COMMIT, CANCEL, ERASE);
    assertThat(store.loadTimeline().instants()).isEmpty();
    InstantTime next = requestInstant(openStore(storage, clock));
    assertThat(next).isGreaterThan(erased);
    assertThatThrownBy(() ->
            store
                .getTransactionManager()
                .runTransaction(
                    "a repeat",
                    transaction -> transaction.requestInstant(next, Action.CLEAN, NOTHING)))
        .hasMessageContaining("is already in use");
  }

  @Test
  void aRejectedStepDiscardsTheStepsBeforeIt() {
    assertThatThrownBy(() ->
            store
                .getTransactionManager()
                .runTransaction(
                    "a shortcut",
                    transaction ->
                        transaction.completeInstant(
                            transaction.requestInstant(
                                transaction.createInstantTime(), Action.COMMIT, NOTHING),
                            NOTHING)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(store.loadTimeline().instants()).isEmpty();
  }

  private TableInstant findInstant(InstantTime time) {
    return store.loadTimeline().find(time).orElseThrow();
  }

  private InstantTime createInstantAfter(Action action, Step... steps) {
    byte[] content = action.equals(Action.CLUSTERING) ? PLAN.encode(storage.location()) : NOTHING;
    InstantTime time =
        store
            .getTransactionManager()
            .runTransaction(
                "a request",
                transaction ->
                    transaction
                        .requestInstant(transaction.createInstantTime(), action, content)
                        .time());
    Stream.of(steps).forEach(step -> applyStep(time, step));
    return time;
  }

  private void applyStep(InstantTime time, Step step) {
    store
        .getTransactionManager()
        .runTransaction(
            step.name(),
            transaction -> {
              TableInstant instant = transaction.getTimeline().find(time).orElseThrow();
              switch (step) {
                case START -> transaction.startInstant(instant, NOTHING);
                case DECLARE -> transaction.updateDeclaration(instant, NOTHING);
                case COMPLETE -> transaction.completeInstant(instant, NOTHING);
                case FINISH -> transaction.completePendingInstant(instant, NOTHING);
                case CANCEL ->
                    transaction.requestCancellation(
                        instant,
                        new CancelRequest(transaction.createInstantTime(), "me", "a test"));
                case DISARM -> transaction.replaceWithTombstone(instant);
                case ABORT ->
                    transaction.abortInstant(
                        instant, transaction.createInstantTime(), List.of(), 0);
                case ERASE -> transaction.deleteInstant(instant);
                case RETIRE -> transaction.retireInstant(instant);
                case ARCHIVE -> transaction.archiveInstants(List.of(instant));
              }
              return true;
            });
  }
}
