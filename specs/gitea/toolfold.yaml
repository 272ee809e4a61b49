# yaml-language-server: $schema=../../schema/map.schema.json
#
# Issues, files and pull requests on Gitea. Save your server's spec beside this map first:
#
#   curl -o swagger.json https://gitea.example/swagger.v1.json
version: 1
spec: swagger.json
name: gitea

defaults:
  arguments:
    filepath: {slashes: true}

tools:
  read_repos:
    description: Look at repositories, and at their files, branches, issues and pull requests.
    not_for: {write_repos: changing any of them}
    actions:
      list: GET /user/repos
      get_file:
        operation: GET /repos/{owner}/{repo}/contents/{filepath}
        decode: [content]
      list_branches: GET /repos/{owner}/{repo}/branches
      list_issues: GET /repos/{owner}/{repo}/issues
      get_issue: GET /repos/{owner}/{repo}/issues/{index}
      list_comments: GET /repos/{owner}/{repo}/issues/{index}/comments
      list_labels: GET /repos/{owner}/{repo}/labels
      list_milestones: GET /repos/{owner}/{repo}/milestones
      list_pulls: GET /repos/{owner}/{repo}/pulls

  write_repos:
    description: Open, discuss and close issues, change files, and propose changes.
    not_for: {read_repos: looking something up}
    actions:
      create_issue:
        operation: POST /repos/{owner}/{repo}/issues
        arguments:
          labels: {lookup: {operation: "GET /repos/{owner}/{repo}/labels", by: name, value: id}}
          milestone: {lookup: {operation: "GET /repos/{owner}/{repo}/milestones", by: title, value: id}}
      comment: POST /repos/{owner}/{repo}/issues/{index}/comments

      update_file:
        operation: PUT /repos/{owner}/{repo}/contents/{filepath}
        description: Replace the text of a file, on the default branch unless one is given.
        # The read supplies the file's `sha`, and with a fresh one a repeat would be another commit.
        merge: {operation: "GET /repos/{owner}/{repo}/contents/{filepath}", with: {ref: $inputs.branch}}
        convergent: false
        arguments:
          content: {encode: base64}
        result: "{commit: .commit.sha, url: .commit.html_url}"

      propose_change:
        description: Edit a file on a new branch and open a pull request.
        inputs:
          owner: {type: string}
          repo: {type: string}
          path: {type: string}
          text: {type: string, description: The whole new text of the file.}
          branch: {type: string, description: The name of the new branch.}
          title: {type: string}
          body: {type: string, default: ""}
        steps:
          repo:
            operation: GET /repos/{owner}/{repo}
            with: {owner: $inputs.owner, repo: $inputs.repo}
          # This step has the `merge` and `encode` of update_file.
          commit:
            operation: PUT /repos/{owner}/{repo}/contents/{filepath}
            with:
              owner: $inputs.owner
              repo: $inputs.repo
              filepath: $inputs.path
              content: $inputs.text
              message: $inputs.title
              new_branch: $inputs.branch
          pull:
            operation: POST /repos/{owner}/{repo}/pulls
            with:
              owner: $inputs.owner
              repo: $inputs.repo
              head: $inputs.branch
              base: $steps.repo.default_branch
              title: $inputs.title
              body: $inputs.body
        result: $steps.pull | {number, html_url}

      close_issues:
        description: Close issues, each with the same last comment if one is given.
        inputs:
          owner: {type: string}
          repo: {type: string}
          numbers: {type: array, items: {type: integer}}
          body: {type: string, default: ""}
        steps:
          comment:
            operation: POST /repos/{owner}/{repo}/issues/{index}/comments
            if: $inputs.body != ""
            for_each: $inputs.numbers[]
            with: {owner: $inputs.owner, repo: $inputs.repo, index: $item, body: $inputs.body}
          close:
            operation: PATCH /repos/{owner}/{repo}/issues/{index}
            for_each: $inputs.numbers[]
            with: {owner: $inputs.owner, repo: $inputs.repo, index: $item, state: closed}
        result: $steps.close | map({number, state})

exclude:
  "*": not part of this example
