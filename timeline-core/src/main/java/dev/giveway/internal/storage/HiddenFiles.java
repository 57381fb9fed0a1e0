package dev.giveway.internal.storage;

import dev.giveway.Environment;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The names that stores keep out of listings: Hadoop's checksums, and files still being written.
 */
public final class HiddenFiles {
  /** How the name of every temporary file starts. */
  public static final String TEMPORARY = ".giveway-tmp-";

  private HiddenFiles() {}

  public static boolean isHidden(String name) {
    return name.startsWith(".") && name.endsWith(".crc");
  }

  public static boolean isTemporary(String name) {
    return name.startsWith(TEMPORARY) && isHidden(name);
  }

  /** The sibling in which Hadoop's local file system keeps a file's checksum. */
  public static String getChecksumName(String name) {
    return "." + name + ".crc";
  }

  /**
   * A unique name that no pattern of Hudi's matches. It has the form of a checksum file's, so that
   * Hadoop's local listings hide it too.
   */
  public static String newTemporaryName() {
    return Unique.PREFIX + Unique.COUNT.incrementAndGet() + ".crc";
  }

  /** Set up on first use, since commands that only read need no randomness. */
  private static final class Unique {
    static final String PREFIX = TEMPORARY + Environment.system().randomUuid() + "-";
    static final AtomicLong COUNT = new AtomicLong();
  }
}
