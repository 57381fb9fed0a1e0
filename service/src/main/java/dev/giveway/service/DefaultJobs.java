package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.text.Texts;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Table;
import java.util.Map;
import java.util.TreeMap;

/** The jobs for a table that has never had one. */
final class DefaultJobs {
  private static final String MAINTENANCE = "default-maintenance";

  private DefaultJobs() {}

  static boolean isDefault(Job job) {
    return job.name().equals(MAINTENANCE) || job.name().equals(Jobs.DEFAULT_CLUSTERING);
  }

  /** Returns each job's settings by job name. */
  static Map<String, Map<String, String>> buildSettings(Table table) {
    Map<String, Map<String, String>> jobs = new TreeMap<>();
    jobs.put(
        MAINTENANCE, Map.of(JobSetting.KIND.key(), Texts.formatEnum(JobSetting.Kind.MAINTENANCE)));
    try {
      Clustering.on(table).requireRunnable();
      jobs.put(Jobs.DEFAULT_CLUSTERING, Map.of(JobSetting.INHERIT_LAYOUT.key(), "on"));
    } catch (GivewayException e) {
      if (e.code() != GivewayException.Code.REFUSED || e instanceof DamagedMetadataException) {
        throw e;
      }
    }
    return jobs;
  }
}
