<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.giveway</groupId>
    <artifactId>giveway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>giveway-test-interop</artifactId>
  <description>Giveway and stock Hudi on the same tables.</description>

  <dependencies>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-clustering</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-maintenance</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-hudi-client</artifactId>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-stock-hudi</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>dev.giveway</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables combine.children="append">
            <!-- The zone in which the sample tables were written, and in which Spark is started. -->
            <TZ>UTC</TZ>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Stock writers and clustering jobs with the built bundles, on each supported engine. -->
      <id>spark</id>
      <dependencies>
        <dependency>
          <groupId>dev.giveway</groupId>
          <artifactId>giveway-test-spark-4.0</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <version>3.6.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
            <configuration>
              <environmentVariables>
                <LC_ALL>C.UTF-8</LC_ALL>
                <TZ>UTC</TZ>
              </environmentVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
