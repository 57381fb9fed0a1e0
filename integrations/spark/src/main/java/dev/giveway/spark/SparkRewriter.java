package dev.giveway.spark;

import dev.giveway.GivewayException;
import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.timeline.MarkerManager;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each rewrite as a Spark job of one task.
 *
 * <p>Spark may run a task several times, and does not guarantee that a superseded attempt has
 * stopped. Any base file with a completed instant's time is visible, so no executor writes in a
 * partition. Each attempt has a scratch directory, and the driver moves the files of the attempt
 * that Spark accepted.
 */
final class SparkRewriter implements Rewriter {
  private static final Logger LOG = LoggerFactory.getLogger(SparkRewriter.class);
  private static final long POLL_MILLIS = 100;
  private static final String JOB_DESCRIPTION = "spark.job.description";

  /** S3 copies at most 5 GiB in one request, and a file can exceed its target size. */
  private static final long MAX_S3_FILE_BYTES = 4L << 30;

  private final JavaSparkContext spark;
  private final MarkerManager markers;

  SparkRewriter(SparkContext spark, MarkerManager markers) {
    this.spark = JavaSparkContext.fromSparkContext(spark);
    this.markers = markers;
  }

  @Override
  public List<WrittenFile> rewrite(RewriteTask task) {
    requireMovable(task);
    StoragePath first = task.nextFile().get();
    DataFileName name = DataFileName.ofBaseFile(first);
    ExecutorRewrite rewrite =
        new ExecutorRewrite(
            task.storage().location(),
            new SerializableConfiguration(spark.hadoopConfiguration()),
            task.inputs().stream()
                .map(file -> new ExecutorRewrite.Input(file.path().value(), file.bytes()))
                .toList(),
            task.order().toString(),
            task.targetFileBytes(),
            task.tableFormat(),
            first.value(),
            spark.isLocal() ? SparkClustering.countTaskSlots(spark.sc()) : 0);
    try {
      AttemptReport report =
          Json.decode(awaitJob(submitJob(rewrite, name), task, name.time()), AttemptReport.class);
      ScratchDirectory scratch = new ScratchDirectory(name.time(), report.attempt());
      List<WrittenFile> files = report.getFilesOrThrow();
      for (WrittenFile written : files) {
        task.checkCancelled().run();
        StoragePath path = written.file().path();
        markers.createMarker(name.time(), path, false);
        if (!task.storage().move(scratch.getStagedPath(path), path)) {
          throw new GivewayException(
              GivewayException.Code.FAILED,
              "The driver cannot find "
                  + scratch.getStagedPath(path)
                  + ", which an executor wrote. Both must see the same files at "
                  + task.storage().location()
                  + ".");
        }
      }
      return files;
    } finally {
      ScratchDirectory.deleteQuietly(task.storage(), ScratchDirectory.directoryOf(name.time()));
    }
  }

  private static void requireMovable(RewriteTask task) {
    long inputBytes = task.inputs().stream().mapToLong(BaseFile::bytes).sum();
    if (task.storage().location().startsWith("s3")
        && Math.min(inputBytes, task.targetFileBytes()) > MAX_S3_FILE_BYTES) {
      throw GivewayException.refused(
          "On S3, clustering on Spark writes files of at most 4GB, but the target size for "
              + task.storage().location()
              + " is "
              + task.targetFileBytes()
              + " bytes. Lower the target size.");
    }
  }

  private Future<List<byte[]>> submitJob(ExecutorRewrite rewrite, DataFileName name) {
    String previousDescription = spark.getLocalProperty(JOB_DESCRIPTION);
    spark.setLocalProperty(
        JOB_DESCRIPTION, "Giveway plan " + name.time() + " in '" + name.group().partition() + "'");
    try {
      return spark.parallelize(List.of(0), 1).map(rewrite).collectAsync();
    } finally {
      spark.setLocalProperty(JOB_DESCRIPTION, previousDescription);
    }
  }

  /** Waits for the job, and cancels it if the wait ends for any other reason. */
  private static byte[] awaitJob(Future<List<byte[]>> job, RewriteTask task, InstantTime plan) {
    try {
      while (true) {
        task.checkCancelled().run();
        try {
          return job.get(POLL_MILLIS, TimeUnit.MILLISECONDS).get(0);
        } catch (TimeoutException stillRunning) {
          LOG.trace("The job of {} is still running", plan);
        }
      }
    } catch (ExecutionException e) {
      // The remaining lines of Spark's message are the executor's stack trace.
      String cause =
          String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage())
              .lines()
              .findFirst()
              .orElse("");
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The Spark job of the plan " + plan + " failed. " + cause,
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The wait for the Spark job of the plan " + plan + " was interrupted.",
          e);
    } finally {
      if (!job.isDone()) {
        job.cancel(true);
      }
    }
  }
}
