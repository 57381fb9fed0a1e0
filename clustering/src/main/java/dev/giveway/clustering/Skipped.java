package dev.giveway.clustering;

/** Files of one partition that the planner excluded, and the reason. */
public record Skipped(String partition, int files, String reason) {}
