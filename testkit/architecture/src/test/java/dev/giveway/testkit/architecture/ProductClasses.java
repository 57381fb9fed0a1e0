package dev.giveway.testkit.architecture;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The compiled classes of every module that users get. */
final class ProductClasses {
  static final Path PROJECT_DIRECTORY = Path.of("../..").toAbsolutePath().normalize();
  static final String INTERNAL_ANNOTATION = "dev.giveway.internal.Internal";

  static final List<Path> CLASS_DIRECTORIES =
      Pattern.compile("<module>((?!testkit|benchmarks).*)</module>")
          .matcher(readFile("pom.xml"))
          .results()
          .map(module -> PROJECT_DIRECTORY.resolve(module.group(1)))
          .filter(module -> Files.exists(module.resolve("src/main/java")))
          .map(module -> module.resolve("target/classes"))
          .toList();

  static final JavaClasses ALL = new ClassFileImporter().importPaths(CLASS_DIRECTORIES);

  private ProductClasses() {}

  static String readFile(String relativePath) {
    try {
      return Files.readString(PROJECT_DIRECTORY.resolve(relativePath));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isInternal(JavaClass type) {
    return type.getName().matches("dev\\.giveway.*\\.internal\\..*")
        || type.isAnnotatedWith(INTERNAL_ANNOTATION)
        || type.getEnclosingClass().filter(ProductClasses::isInternal).isPresent();
  }

  static boolean isApi(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && !isInternal(type)
        && type.getEnclosingClass().map(ProductClasses::isApi).orElse(true);
  }
}
