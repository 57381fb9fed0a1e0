package dev.giveway.testkit.stock;

import java.nio.file.Path;

/** A Spark release with a Hudi release, as the build has laid them out. */
public enum Engine {
  SPARK_3_HUDI_1_2("3.5", "1.2.0"),
  SPARK_3_HUDI_1_1("3.5", "1.1.1"),
  /** The only engine that runs on Java 25, and that is laid out without a profile. */
  SPARK_4_HUDI_1_2("4.0", "1.2.1");

  private final String spark;
  private final String hudi;

  Engine(String spark, String hudi) {
    this.spark = spark;
    this.hudi = hudi;
  }

  /** The project's directory. Tests run in their module's, two below it. */
  public static Path getProjectDirectory() {
    return Path.of("../..").toAbsolutePath().normalize();
  }

  /** A directory with Spark's libraries in {@code jars}, as {@code SPARK_HOME} has them. */
  public Path getHomeDirectory() {
    return getProjectDirectory().resolve("testkit/engines/spark-" + spark + "/target");
  }

  /** The JDK that runs this engine. */
  public Path getJavaHome() {
    if (this == SPARK_4_HUDI_1_2) {
      return Path.of(System.getProperty("java.home"));
    }
    String javaHome = System.getenv("GIVEWAY_JAVA_17_HOME");
    if (javaHome == null || javaHome.isBlank()) {
      throw new IllegalStateException(
          "Spark " + spark + " does not run on Java 25. Set GIVEWAY_JAVA_17_HOME to a JDK 17.");
    }
    return Path.of(javaHome);
  }

  public Path getHudiBundle() {
    return getHomeDirectory().resolve("hudi-" + hudi + ".jar");
  }
}
