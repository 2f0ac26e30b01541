<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.audio_organizer.AudioOrganizer</id>
  <name>Audio Organizer</name>
  <summary>A photo library, for recordings</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Drop in a folder of voice memos, interviews, meetings, field recordings or home videos, and see what is in
      each. The analysis runs on your own computer, and the recordings are never changed.
    </p>
    <ul>
      <li>A timeline of speech, music and sounds for every recording</li>
      <li>Name a voice once, and hear all that this person said</li>
      <li>Click a sound to find more like it</li>
      <li>Export clips, supercuts and labels</li>
    </ul>
  </description>
  <launchable type="desktop-id">audio-organizer.desktop</launchable>
  <provides>
    <binary>organizer</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2027-01-01" type="development"/>
  </releases>
</component>
