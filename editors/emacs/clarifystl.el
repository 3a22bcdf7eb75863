;;; clarifystl.el --- ClarifySTL through Eglot  -*- lexical-binding: t -*-

;; For Emacs 29 or later.  Add this to your init file, and run M-x eglot in a document.
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '((markdown-mode rst-mode csv-mode) . ("clarifystl" "serve")))
  ;; Last in the list, since modes that have servers of their own derive from `text-mode'.
  (add-to-list 'eglot-server-programs '(text-mode . ("clarifystl" "serve")) t))

(add-to-list 'auto-mode-alist '("\\.sdoc\\'" . text-mode))
