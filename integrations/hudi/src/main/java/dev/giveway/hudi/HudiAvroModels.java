package dev.giveway.hudi;

import org.apache.avro.util.ClassSecurityValidator;

/**
 * Hudi's generated Avro classes, which Avro 1.12.2 loads only if they are trusted. This class links
 * against that release, so it must not be loaded on an older one.
 */
final class HudiAvroModels {
  private static final String PACKAGE_NAME = "org.apache.hudi.avro.model";

  private HudiAvroModels() {}

  /** Extends the JVM-wide validator, and keeps the classes that it already trusts. */
  static void addToTrustedClasses() {
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getPackageName().equals(PACKAGE_NAME)));
  }
}
