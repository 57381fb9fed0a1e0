package dev.giveway.testkit.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiAnnotation;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiHasAccessModifier;
import japicmp.model.JApiHasAnnotations;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the API with that of the release, whose API classes are in {@link #RELEASED_API}. */
class ReleasedApiTest {
  private static final File RELEASED_API = new File("src/test/resources/api-735b61c.jar");

  /** Each of these has an upgrade step in CHANGELOG.md. */
  private static final List<String> ACCEPTED_CHANGES =
      List.of(
          "Report.<init>",
          "Snapshot.requireFreeFileIds",
          "Snapshot.requirePlainBaseFiles",
          "SparkMain.clustering",
          "SparkMain.storage");

  @Test
  void onlyAcceptedChangesAreIncompatible() throws IOException {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);

    List<JApiClass> types =
        new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(RELEASED_API, "735b61c"),
                new JApiCmpArchive(createCurrentJar(), "current", "current"));

    assertThat(
            types.stream()
                .filter(type -> type.getOldClass().isPresent() && !wasInternal(type))
                .flatMap(ReleasedApiTest::listIncompatibleChanges)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(ACCEPTED_CHANGES);
  }

  private static Stream<String> listIncompatibleChanges(JApiClass type) {
    String prefix = type.getFullyQualifiedName().replaceFirst(".*\\.", "") + ".";
    return Stream.of(
            Stream.concat(Stream.of(type, type.getSuperclass()), type.getInterfaces().stream())
                .filter(ReleasedApiTest::isIncompatible)
                .map(declaration -> "<type>" + declaration.getCompatibilityChanges()),
            type.getConstructors().stream()
                .filter(ReleasedApiTest::isIncompatible)
                .map(_ -> "<init>"),
            type.getMethods().stream()
                .filter(ReleasedApiTest::isIncompatible)
                .map(method -> method.getName()),
            type.getFields().stream()
                .filter(ReleasedApiTest::isIncompatible)
                .map(field -> field.getName()))
        .flatMap(names -> names.map(prefix::concat));
  }

  private static boolean isIncompatible(JApiCompatibility element) {
    return !(element instanceof JApiHasAnnotations annotated && wasInternal(annotated))
        && !(element instanceof JApiHasAccessModifier member && wasHidden(member))
        && element.getCompatibilityChanges().stream()
            .anyMatch(change -> !change.isBinaryCompatible() || !change.isSourceCompatible());
  }

  private static boolean wasHidden(JApiHasAccessModifier element) {
    return element
        .getAccessModifier()
        .getOldModifier()
        .filter(access -> access.getLevel() < AccessModifier.PROTECTED.getLevel())
        .isPresent();
  }

  private static boolean wasInternal(JApiHasAnnotations element) {
    return element.getAnnotations().stream()
        .filter(annotation -> annotation.getOldAnnotation().isPresent())
        .map(JApiAnnotation::getFullyQualifiedName)
        .anyMatch(ProductClasses.INTERNAL_ANNOTATION::equals);
  }

  private static byte[] createCurrentJar() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes)) {
      for (Path directory : ProductClasses.CLASS_DIRECTORIES) {
        try (Stream<Path> files = Files.walk(directory)) {
          for (Path file :
              files.filter(path -> path.toString().matches(".*(?<!-info)\\.class")).toList()) {
            jar.putNextEntry(new JarEntry(directory.relativize(file).toString()));
            Files.copy(file, jar);
          }
        }
      }
    }
    return bytes.toByteArray();
  }
}
