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

  <artifactId>giveway-test-soak</artifactId>
  <description>Real processes that are killed and stopped at random. It runs in the soak profile.</description>

  <properties>
    <soak.skip>true</soak.skip>
  </properties>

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
      <artifactId>giveway-test-hdfs</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-s3</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-stock-hudi</artifactId>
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
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skipTests>${soak.skip}</skipTests>
          <!-- No test may reach the developer's own AWS account. -->
          <excludedEnvironmentVariables>AWS_PROFILE,AWS_REGION,AWS_SESSION_TOKEN,AWS_ENDPOINT_URL,AWS_ENDPOINT_URL_S3,AWS_IGNORE_CONFIGURED_ENDPOINT_URLS</excludedEnvironmentVariables>
          <environmentVariables>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            <AWS_ACCESS_KEY_ID>testkey</AWS_ACCESS_KEY_ID>
            <AWS_SECRET_ACCESS_KEY>testsecret</AWS_SECRET_ACCESS_KEY>
            <AWS_CONFIG_FILE>${project.build.directory}/no-aws-config</AWS_CONFIG_FILE>
            <AWS_SHARED_CREDENTIALS_FILE>${project.build.directory}/no-aws-config</AWS_SHARED_CREDENTIALS_FILE>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>dev.giveway:*:*:*:test</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Needs SeaweedFS's weed, named by GIVEWAY_WEED or on the PATH. -->
      <id>soak</id>
      <properties>
        <soak.skip>${skipTests}</soak.skip>
      </properties>
    </profile>
  </profiles>
</project>
