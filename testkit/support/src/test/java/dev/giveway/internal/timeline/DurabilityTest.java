package dev.giveway.internal.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.testkit.HookedStorage;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The order of syncs, which decides what a power failure can leave. */
class DurabilityTest extends StoreScenario {
  @Test
  void eachStepIsSyncedBeforeTheNextAndAHeartbeatNever() {
    HookedStorage hooked = new HookedStorage(storage);
    TableStore watched = openStore(hooked, clock);
    List<String> calls = new ArrayList<>();
    hooked.addBeforeHook((operation, path) -> {
      if (Set.of("sync", "createIfAbsent", "move").contains(operation)) {
        calls.add(operation + " " + path.parent().value().replace(".hoodie/", ""));
      }
    });
    watched
        .getTransactionManager()
        .runTransaction(
            "a start",
            transaction -> {
              InstantTime time = transaction.createInstantTime();
              transaction.writeHeartbeat(time);
              return transaction.startInstant(
                  transaction.requestInstant(time, Action.COMMIT, NOTHING), NOTHING);
            });
    assertThat(calls)
        .containsExactly(
            "sync giveway/staging",
            "sync giveway/staging",
            "createIfAbsent giveway/journal/0",
            "sync giveway/journal/0",
            "move .heartbeat",
            "move timeline",
            "move timeline",
            "sync timeline",
            "sync timeline");
  }
}
