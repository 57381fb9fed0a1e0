package dev.giveway.storage;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Opens tables as a job with Hadoop settings, such as one on Spark, finds them. */
public final class HadoopLocations {
  private HadoopLocations() {}

  /** A location in full. One without a scheme is on the job's default file system. */
  public static Path qualify(String location, Configuration job) {
    Path path = new Path(location);
    if (path.toUri().getScheme() != null && path.toUri().getAuthority() != null) {
      return path;
    }
    try {
      FileSystem system = path.getFileSystem(job);
      return system.makeQualified(path);
    } catch (IOException e) {
      throw new StorageException(
          "Cannot find the file system of " + location + ": " + e.getMessage(), e);
    }
  }

  /** Opens HDFS with the job's settings, and S3 with its endpoint, credentials and encryption. */
  public static Storage open(String location, Configuration job) {
    Path table = qualify(location, job);
    return "hdfs".equalsIgnoreCase(table.toUri().getScheme())
        ? new HadoopStorage(job, table.toUri())
        : Storages.open(table.toString(), new HadoopJobConfiguration(job));
  }

  /**
   * Gives storage from {@link #open} the credentials and encryption settings of a later job, such
   * as a renewed session token. Changes to the same {@code Configuration} need no call.
   */
  public static void reconfigure(Storage storage, Configuration job) {
    storage.reconfigure(new HadoopJobConfiguration(job));
  }
}
