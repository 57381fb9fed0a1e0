package dev.giveway.testkit.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rules within and across modules. Each module's POM lists the modules that it may use. */
class ArchitectureTest {
  private static final List<JavaClass> API =
      ProductClasses.ALL.stream().filter(ProductClasses::isApi).toList();

  private static DescribedPredicate<JavaClass> resideInModules(String regex) {
    return DescribedPredicate.describe(
        "reside in " + regex,
        type ->
            type.getSource()
                .orElseThrow()
                .getUri()
                .getPath()
                .matches(".*/(" + regex + ")/target/classes/.*"));
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(ProductClasses.ALL);
  }

  @Test
  void serviceAndCommandsDoNotReachTheTableStore() {
    noClasses()
        .that(resideInModules("service|commands|cli"))
        .should()
        .dependOnClassesThat()
        .haveSimpleName("TableStore")
        .check(ProductClasses.ALL);
  }

  @Test
  void onlyTheCreationOfATableBypassesTransaction() {
    noClasses()
        .that(DescribedPredicate.not(resideInModules("timeline-core")))
        .and()
        .doNotHaveSimpleName("TableAdoption")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("JournalEntryBuilder")
        .check(ProductClasses.ALL);
  }

  @Test
  void docsNameEveryApiType() {
    String docs =
        Stream.of("api", "service", "web", "format")
            .map(page -> ProductClasses.readFile("docs/" + page + ".md"))
            .collect(Collectors.joining());

    assertThat(API.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .contains("Table", "GivewaySink", "SparkClustering", "GivewayLockProvider")
        .filteredOn(name -> !Pattern.compile("[`.]" + name + "[`.(\\s]").matcher(docs).find())
        .isEmpty();
  }

  @Test
  void noApiMemberExposesAnInternalType() {
    assertThat(
            API.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(ArchitectureTest::isApi))
        .anyMatch(member -> member.getName().equals("beginWrite"))
        .filteredOn(
            member -> member.getAllInvolvedRawTypes().stream().anyMatch(ProductClasses::isInternal))
        .isEmpty();
  }

  private static boolean isApi(JavaMember member) {
    return member.getModifiers().contains(JavaModifier.PUBLIC)
        && !member.getModifiers().contains(JavaModifier.SYNTHETIC)
        && !member.isAnnotatedWith(ProductClasses.INTERNAL_ANNOTATION);
  }
}
