package dev.giveway.clustering;

import dev.giveway.table.Recovery;
import java.util.List;

/**
 * What a run would do now. It can plan more once its recovery has freed the files of ended plans.
 *
 * @param recovery the crashed and cancelled plans that it would abort first
 * @param waiting the scheduled plans that it would run
 * @param batches the files of each new plan, the highest score first
 */
public record Proposal(
    List<Recovery.Step> recovery,
    List<ClusteringPlan> waiting,
    List<FileBatch> batches,
    List<Skipped> skipped) {}
