package dev.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The code is compiled against the latest Avro, and the bundles run on Spark 3.5's older one. */
class AvroCompatibilityTest {
  private static final String AVRO_PACKAGE = "org/apache/avro/";

  @Test
  void everyAvroReferenceResolvesInTheOldestSupportedRelease() throws IOException {
    Map<String, ClassModel> avroClasses = readClasses(Path.of("target/avro-oldest.jar"), "org");
    Map<String, ClassModel> ownClasses = new HashMap<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      ownClasses.putAll(readClasses(Path.of(entry), "dev/giveway"));
    }
    assertThat(ownClasses).containsKey("dev/giveway/records/TableWriter");
    // Loaded only on an Avro release that has the classes that it uses.
    assertThat(ownClasses.remove("dev/giveway/hudi/HudiAvroModels")).isNotNull();

    Set<String> unresolved = new TreeSet<>();
    ownClasses.forEach((className, model) -> {
      for (PoolEntry entry : model.constantPool()) {
        switch (entry) {
          case ClassEntry type
              when isAvro(type) && !avroClasses.containsKey(type.asInternalName()) ->
              unresolved.add(className + " uses " + type.asInternalName());
          case MemberRefEntry member
              when isAvro(member.owner()) && !hasMember(avroClasses, member.owner(), member) ->
              unresolved.add(className + " uses " + member);
          default -> {}
        }
      }
    });

    assertThat(unresolved).isEmpty();
  }

  private static boolean isAvro(ClassEntry type) {
    return type.asInternalName().startsWith(AVRO_PACKAGE);
  }

  /** Whether a type, or one of its supertypes in Avro or the JDK, declares a field or method. */
  private static boolean hasMember(
      Map<String, ClassModel> avroClasses, ClassEntry type, MemberRefEntry member) {
    ClassModel model = isAvro(type) ? avroClasses.get(type.asInternalName()) : readJdkClass(type);
    if (model == null) {
      return false;
    }
    String signature = member.name().stringValue() + member.type();
    return Stream.concat(
                model.methods().stream()
                    .map(method -> method.methodName().stringValue() + method.methodType()),
                model.fields().stream()
                    .map(field -> field.fieldName().stringValue() + field.fieldType()))
            .anyMatch(signature::equals)
        || !member.name().equalsString("<init>")
            && Stream.concat(model.superclass().stream(), model.interfaces().stream())
                .anyMatch(supertype -> hasMember(avroClasses, supertype, member));
  }

  private static ClassModel readJdkClass(ClassEntry type) {
    return parseClass(Path.of(URI.create("jrt:/java.base/" + type.asInternalName() + ".class")));
  }

  /** The classes of a jar or directory that are below {@code packagePath}, by internal name. */
  private static Map<String, ClassModel> readClasses(Path entry, String packagePath)
      throws IOException {
    if (entry.toString().endsWith(".jar")) {
      try (FileSystem jar = FileSystems.newFileSystem(entry)) {
        return readClasses(jar.getPath("/"), packagePath);
      }
    }
    Map<String, ClassModel> classes = new HashMap<>();
    if (Files.isDirectory(entry.resolve(packagePath))) {
      try (Stream<Path> files = Files.walk(entry.resolve(packagePath))) {
        files
            .filter(file -> file.toString().endsWith(".class"))
            .map(AvroCompatibilityTest::parseClass)
            .forEach(model -> classes.put(model.thisClass().asInternalName(), model));
      }
    }
    return classes;
  }

  private static ClassModel parseClass(Path file) {
    try {
      return ClassFile.of().parse(file);
    } catch (IOException e) {
      throw new AssertionError("Cannot read " + file, e);
    }
  }
}
