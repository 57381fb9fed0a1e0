package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.internal.Internal;
import dev.giveway.internal.timeline.HeartbeatManager;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;

/** Another executor is running the plan. */
public final class PlanTakenException extends GivewayException {
  /** Names the owner of the heartbeat of {@code plan}. */
  @Internal
  public static PlanTakenException of(TableStore store, InstantTime plan) {
    return new PlanTakenException(
        plan,
        store
            .getHeartbeats()
            .findLastHeartbeat(plan)
            .map(HeartbeatManager.Heartbeat::owner)
            .filter(name -> !name.isEmpty())
            .orElse("another process"));
  }

  private PlanTakenException(InstantTime plan, String owner) {
    super(
        Code.CONFLICT,
        "The plan "
            + plan
            + " is already being run by "
            + owner
            + ". Watch it with `giveway timeline`.");
  }
}
