package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.table.Outcome;
import dev.giveway.table.Recovery;
import java.util.List;

/**
 * The result of {@link PlanBuilder#run}.
 *
 * @param outcomes of the plans that it ran, in order; a plan that failed is among them as aborted
 * @param failures the errors of failed plans; a cancellation is not a failure
 * @param recovered the recovery steps applied to other processes' plans before planning
 */
public record ClusteringResult(
    List<Outcome> outcomes,
    List<GivewayException> failures,
    List<Recovery.Step> recovered,
    List<Skipped> skipped) {}
