package client

import "testing"

func TestSkillReadBy(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -lc "sed -n '1,200p' /p/.agents/skills/thumbs/SKILL.md"`: "thumbs",
		`/bin/zsh -lc 'sed -n '"'"'1,9p'"'"' skills/thumbs/SKILL.md && ls'`: "thumbs",
		`bash -lc 'pwd && cat skills/thumbs/SKILL.md'`:                      "thumbs",
		`(head -c 900 "my skills/thumbs/SKILL.md")`:                         "thumbs",
		`Get-Content C:\p\.agents\skills\thumbs\SKILL.md`:                   "thumbs",
		`pwsh.exe -Command "Get-Content C:\\skills\\thumbs\\SKILL.md"`:      "thumbs",
		`ls .agents/skills/thumbs/SKILL.md`:                                 "",
		`git add skills/thumbs/SKILL.md`:                                    "",
		`cat notes > skills/thumbs/SKILL.md`:                                "",
		`bash -lc "sed -i.bak s/a/b/ skills/thumbs/SKILL.md"`:               "",
	} {
		if got := skillReadBy(command); got != want {
			t.Errorf("%s: %q", command, got)
		}
	}
}
