package dev.giveway.table;

import dev.giveway.timeline.InstantTime;
import java.util.List;

/** A durable and visible write, and the plans that it cancelled. */
public record Commit(
    InstantTime time, InstantTime completionTime, List<InstantTime> cancelledPlans) {}
