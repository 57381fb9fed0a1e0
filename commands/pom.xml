<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.giveway</groupId>
    <artifactId>giveway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>giveway-commands</artifactId>
  <description>The commands on a table, which the launcher and spark-submit both run.</description>

  <properties>
    <maven.compiler.release>${engine.java.release}</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-inspection</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>dev.giveway:giveway-timeline-core</include>
                <include>dev.giveway:giveway-conflict-resolution</include>
                <include>dev.giveway:giveway-parquet</include>
                <include>dev.giveway:giveway-records</include>
                <include>dev.giveway:giveway-clustering</include>
                <include>dev.giveway:giveway-maintenance</include>
                <include>dev.giveway:giveway-inspection</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
