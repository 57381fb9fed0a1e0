package dev.giveway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The production code without one guard, compiled and loaded in a separate class loader. */
final class Mutant {
  private static final Path ROOT = Path.of("../..");

  private final Path directory;
  private final Map<Path, String> sources = new LinkedHashMap<>();

  Mutant(Path directory) {
    this.directory = directory;
  }

  /**
   * Replaces {@code guard}, which must occur exactly once in the source of the class with the
   * simple name {@code type}. Whitespace and line breaks are ignored.
   */
  Mutant replace(String module, String type, String guard, String replacement) throws IOException {
    Path file;
    try (Stream<Path> files = Files.walk(ROOT.resolve(module + "/src/main/java"))) {
      file =
          files
              .filter(path -> path.endsWith(type + ".java"))
              .findFirst()
              .orElseThrow(() -> new AssertionError("No class " + type + " in " + module));
    }
    String source = sources.containsKey(file) ? sources.get(file) : Files.readString(file);
    Pattern pattern =
        Pattern.compile(
            guard
                .replaceAll("\\s", "")
                .chars()
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(Collectors.joining("\\s*")));
    assertThat(pattern.matcher(source).results()).as("'%s' in %s", guard, type).hasSize(1);
    sources.put(file, pattern.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement)));
    return this;
  }

  /** Runs seeds until one fails with a message that matches a pattern, and fails if none does. */
  void assertCaught(long seeds, String pattern) throws Exception {
    String classPath =
        System.getProperty("surefire.test.class.path", System.getProperty("java.class.path"));
    List<String> arguments =
        new ArrayList<>(
            List.of("-proc:none", "-nowarn", "-cp", classPath, "-d", directory.toString()));
    for (Map.Entry<Path, String> source : sources.entrySet()) {
      arguments.add(
          Files.writeString(directory.resolve(source.getKey().getFileName()), source.getValue())
              .toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    List<URL> urls = new ArrayList<>(List.of(directory.toUri().toURL()));
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    List<String> otherFailures = new ArrayList<>();
    try (URLClassLoader loader = new OwnClassesFirst(urls)) {
      Method run =
          loader.loadClass(Simulation.class.getName()).getMethod("run", long.class, long.class);
      for (long seed = 0; seed < seeds; seed++) {
        try {
          run.invoke(null, seed, 1L);
        } catch (InvocationTargetException e) {
          String message = e.getCause().getMessage().lines().findFirst().orElseThrow();
          if (Pattern.compile(pattern).matcher(message).find()) {
            System.out.println(message);
            return;
          }
          otherFailures.add(message);
        }
      }
    }
    throw new AssertionError(
        "None of "
            + seeds
            + " seeds failed with "
            + pattern
            + ". Other failures: "
            + otherFailures);
  }

  /** Loads Giveway's classes child-first, and delegates libraries to the parent. */
  private static final class OwnClassesFirst extends URLClassLoader {
    OwnClassesFirst(List<URL> urls) {
      super(urls.toArray(URL[]::new), Mutant.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null
            ? loaded
            : name.startsWith("dev.giveway.") ? findClass(name) : super.loadClass(name, resolve);
      }
    }
  }
}
