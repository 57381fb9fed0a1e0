package dev.giveway.service;

import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which of a table's clustering jobs may rewrite a partition. A job that inherits its layout yields
 * to each job with a layout of its own, paused or not. Immutable.
 */
final class JobPrecedence {
  private final List<Job> inheritingJobs;
  private final Map<String, Job> ownersByPartition = new HashMap<>();
  private final Optional<Job> tableOwner;

  JobPrecedence(List<Job> jobs) {
    this.inheritingJobs = jobs.stream().filter(JobPrecedence::inheritsLayout).toList();
    List<Job> owners = jobs.stream().filter(JobPrecedence::hasOwnLayout).toList();
    owners.forEach(
        job -> getPartitions(job).forEach(partition -> ownersByPartition.put(partition, job)));
    this.tableOwner = owners.stream().filter(job -> getPartitions(job).isEmpty()).findFirst();
  }

  static boolean inheritsLayout(Job job) {
    return job.settings().get(JobSetting.INHERIT_LAYOUT);
  }

  /** A job with its own layout for every partition. */
  Optional<Job> findTableOwner() {
    return tableOwner;
  }

  /** A job with its own layout for {@code partition}. */
  Optional<Job> findOwner(String partition) {
    return tableOwner.or(() -> Optional.ofNullable(ownersByPartition.get(partition)));
  }

  /** Whether an attempt that must yield still holds files that {@code job} would then skip. */
  boolean awaitsYield(Job job, Instant now) {
    return hasOwnLayout(job)
        && inheritingJobs.stream()
            .filter(other -> other.phase(now) == Job.Phase.RUNNING)
            .flatMap(other -> other.tasks().stream().limit(1))
            .anyMatch(task -> findOwner(task.partition()).isPresent());
  }

  private static boolean hasOwnLayout(Job job) {
    return job.settings().kind() == JobSetting.Kind.CLUSTERING && !inheritsLayout(job);
  }

  private static List<String> getPartitions(Job job) {
    return job.settings().get(JobSetting.PARTITIONS);
  }
}
